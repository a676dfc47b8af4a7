const post = (endpoint: string, body: object): Promise<Response> =>
  fetch(`/api/auth/${endpoint}`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(body),
  });

export async function signIn(credentials: { email: string; password: string }, then: string = "/"): Promise<void> {
  const { ok, status } = await post("sign-in/email", credentials);
  if (status === 429) throw new Error("Too many attempts. Wait a minute and try again.");
  if (!ok)
    throw new Error(
      status === 401 || status === 400
        ? "That email address and password do not match."
        : `Signing in failed with HTTP ${status}.`,
    );
  location.assign(then);
}

export async function signOut(): Promise<void> {
  await post("sign-out", {});
  location.assign("/sign-in");
}
