// A hook of the usual make in TypeScript: patterns for commands and paths, and a JSON reply.
import { homedir } from "node:os";
import { normalize } from "node:path";
import { text } from "node:stream/consumers";

interface Call {
  tool_name: string;
  tool_input: { command?: string; file_path?: string; path?: string };
}

const dangerousCommands: [RegExp, string][] = [
  [/\brm\s+(-\w*[rR]\w*\s+|--\w+\s+)+(\/|~|\$HOME|\.\.?|\*)\/?(\s|$|\*)/, "recursive removal"],
  [/\bgit\s+push\b.*(--force(?!-with-lease)|\s-f\b)/, "force push"],
  [/\bgit\s+reset\s+--hard\b/, "hard reset"],
  [/\bgit\s+clean\s+-\w*f/, "removal of untracked files"],
  [/\bgit\s+(checkout\s+--|restore)\s+\./, "loss of local changes"],
  [/\bgit\s+stash\s+(drop|clear)\b/, "loss of stashed changes"],
  [/\bgit\s+branch\s+-D\b/, "forced removal of a branch"],
  [/\bdd\b.*\bof=\/dev\//, "write to a device"],
  [/\bmkfs(\.\w+)?\b/, "new filesystem"],
  [/\bchmod\s+-R\s+0?777\b/, "world-writable tree"],
  [/\b(curl|wget)\b[^|]*\|\s*(sudo\s+)?(ba|z)?sh\b/, "download piped to a shell"],
];
const secretPaths: RegExp[] = [/(^|\/)\.env(\.(?!example)\w+)?$/, /(^|\/)\.ssh\/id_\w+$/, /(^|\/)\.aws\/credentials$/];

const isSecret = (path: string): boolean =>
  secretPaths.some((pattern) => pattern.test(normalize(path.replace(/^~/, homedir()))));

function reasonToStop({ tool_name, tool_input }: Call): string | undefined {
  const command = tool_input.command ?? "";
  const words = tool_name === "Bash" ? command.split(/[\s"']+/) : [tool_input.file_path ?? tool_input.path ?? ""];
  const reason = dangerousCommands.find(([pattern]) => pattern.test(command))?.[1];
  return reason ?? (words.some(isSecret) ? "a file of secrets" : undefined);
}

const reason = reasonToStop(JSON.parse(await text(process.stdin)));
if (reason) {
  const decision = { hookEventName: "PreToolUse", permissionDecision: "deny", permissionDecisionReason: reason };
  console.log(JSON.stringify({ hookSpecificOutput: decision }));
}
