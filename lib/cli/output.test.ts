import { expect, onTestFinished, test, vi } from "vitest";
import { print, printJson } from "./output";

test("what others typed cannot steer the terminal, and JSON keeps it", () => {
  const write = vi.spyOn(process.stdout, "write").mockReturnValue(true);
  onTestFinished(() => write.mockRestore());
  const reason = "Routine\r\n\tchange\u001b[8m\r\u009b2J";
  print(reason);
  printJson({ reason });
  const [[text], [json]] = write.mock.calls;
  expect(text).toBe("Routine\n\tchange\uFFFD[8m\uFFFD\uFFFD2J\n");
  expect(JSON.parse(json)).toEqual({ reason });
});
