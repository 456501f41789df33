// Adds what gainsay's background review found to the result of the model's next tool call.
import { execFile } from "node:child_process";

const COMMAND = @COMMAND@;
const TIMEOUT_SECONDS = @SECONDS@;

// Resolves to the news, or to nothing.
function ask(cwd) {
  return new Promise((resolve) => {
    const options = { timeout: TIMEOUT_SECONDS * 1000, killSignal: "SIGKILL" };
    const hook = execFile("/bin/sh", ["-c", COMMAND], options, (error, stdout) => {
      resolve(error || !stdout ? undefined : JSON.parse(stdout).hookSpecificOutput.additionalContext);
    });
    // Where gainsay is missing, nothing reads this.
    hook.stdin.on("error", () => {});
    hook.stdin.end(JSON.stringify({ cwd, hook_event_name: "PostToolUse" }));
  });
}

export const GainsayAhead = async ({ directory }) => ({
  "tool.execute.after": async (_call, result) => {
    // News is told once, so do not ask where it could not be added.
    if (typeof result?.output !== "string") return;
    const news = await ask(directory);
    if (news) result.output += `\n\n${news}`;
  },
});
