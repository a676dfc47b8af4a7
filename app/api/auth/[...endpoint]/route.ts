export { handleSessionRequest as POST } from "@/lib/access/sessions";
