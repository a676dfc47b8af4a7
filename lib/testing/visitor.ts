import { authenticate } from "@/lib/access/authenticate";
import { handleSessionRequest } from "@/lib/access/sessions";
import { publicUrl } from "@/lib/base/settings";
import { uniqueName } from "./kit";
import { PASSWORD } from "./people";

/** Keeps cookies as a browser does. Erawatch's sign-in endpoints are called in this process, and others over HTTP. */
export class Visitor {
  cookies = new Map();
  address = uniqueName("address");

  get headers() {
    return { cookie: [...this.cookies.values()].join("; "), origin: publicUrl(), "x-forwarded-for": this.address };
  }

  async request(url, { headers = {}, ...init } = {}) {
    const request = new Request(url, { ...init, headers: { ...this.headers, ...headers }, redirect: "manual" });
    const response = await (url.startsWith(publicUrl()) ? handleSessionRequest(request) : fetch(request));
    for (const cookie of response.headers.getSetCookie()) this.cookies.set(cookie.split("=")[0], cookie.split(";")[0]);
    return response;
  }

  post(endpoint, body = {}, headers = {}) {
    return this.request(`${publicUrl()}/api/auth/${endpoint}`, {
      method: "POST",
      headers: { "content-type": "application/json", ...headers },
      body: JSON.stringify(body),
    });
  }

  async signIn({ email }, password = PASSWORD) {
    return (await this.post("sign-in/email", { email, password })).status;
  }

  principal() {
    return authenticate(new Headers(this.headers));
  }
}
