export { HomeScreen as default } from "@/components/gateways/home-screen";
