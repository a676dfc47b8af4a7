export { GatewayProvider as default } from "@/components/gateways/gateway-context";
