const post = (endpoint: string, body: object): Promise<Response> =>
  fetch(`/api/auth/${endpoint}`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(body),
  });

const WRONG_ORIGIN = "Open Erawatch at the address in its ERAWATCH_URL setting.";

async function reasonFor(response: Response): Promise<string> {
  const { status, headers } = response;
  if (status === 429)
    return `Too many attempts. Try again in ${Math.ceil(Number(headers.get("retry-after")) / 60)} min.`;
  if (status === 400 || status === 401) return "That email address and password do not match.";
  if (status === 403)
    return response.json().then(
      ({ message }) => message,
      () => WRONG_ORIGIN,
    );
  if (status === 502) return "The identity provider cannot be reached. The server's log says why.";
  return `Signing in failed with HTTP ${status}.`;
}

export async function signIn(
  credentials: { email: string; password: string },
  staysHere: boolean = false,
): Promise<void> {
  const response = await post("sign-in/email", credentials);
  if (!response.ok) throw new Error(await reasonFor(response));
  if (staysHere) location.reload();
  else location.assign("/");
}

/** With `link`, the signed-in user's password gives way to the identity that they prove. */
export async function startSingleSignOn(options: { link: boolean }): Promise<void> {
  const response = await post("sso/start", options);
  if (!response.ok) throw new Error(await reasonFor(response));
  location.assign((await response.json()).url);
}

export async function signOut(): Promise<void> {
  await post("sign-out", {});
  location.assign("/sign-in");
}
