/** Markup that is known to be safe. Everything else that goes into `html` is escaped. */
export class Html {
  constructor(readonly markup: string) {}
}

export type Content = Html | string | number | null | undefined | false | Content[];

function render(content: Content): string {
  if (content instanceof Html) return content.markup;
  if (Array.isArray(content)) return content.map(render).join("");
  return content === false ? "" : String(content ?? "").replace(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`);
}

export const html = (parts: TemplateStringsArray, ...values: Content[]): Html =>
  new Html(String.raw({ raw: parts }, ...values.map(render)));
