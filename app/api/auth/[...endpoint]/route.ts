export { handleSessionRequest as GET, handleSessionRequest as POST } from "@/lib/access/sessions";
