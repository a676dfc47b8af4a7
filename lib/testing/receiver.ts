import { listen } from "@/lib/simulator/listen";

/** Takes webhooks on loopback. It gives each of `answers` once, and then 200. */
export async function startReceiver(answers = []) {
  const received = [];
  const server = await listen(0, async (request) => {
    const text = await request.text();
    received.push({ url: request.url, headers: Object.fromEntries(request.headers), text, body: JSON.parse(text) });
    return answers.shift() ?? new Response("ok");
  });
  return { ...server, received };
}
