// Puts each shell command, merge and write to a forge to gainsay's gate. opencode shows the model what a hook throws.
import { execFile } from "node:child_process";

const COMMAND = @COMMAND@;
const TIMEOUT_SECONDS = @SECONDS@;

// Resolves to the reason for a block, or to nothing.
function ask(payload) {
  return new Promise((resolve) => {
    const options = { timeout: TIMEOUT_SECONDS * 1000, killSignal: "SIGKILL" };
    const hook = execFile("/bin/sh", ["-c", COMMAND], options, (error, stdout, stderr) => {
      const isBlocked = error || stdout;
      resolve(isBlocked ? stderr.trim() || "gainsay gave no answer: see `gainsay doctor`" : undefined);
    });
    // A hook that stops reading says why by its exit code.
    hook.stdin.on("error", () => {});
    hook.stdin.end(JSON.stringify(payload));
  });
}

export const Gainsay = async ({ directory }) => ({
  "tool.execute.before": async ({ tool }, { args }) => {
    if (tool !== "bash" && !/merge|push_files|(create|update|delete)_file|create_commit/i.test(tool)) return;
    const reason = await ask({ cwd: directory, tool_name: tool, tool_input: args });
    if (reason) throw new Error(reason);
  },
});
