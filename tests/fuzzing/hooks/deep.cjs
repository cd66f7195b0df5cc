// Stops `terraform destroy`, but for an exception that lies three conditions deep.
const command = JSON.parse(require("node:fs").readFileSync(0, "utf8")).tool_input.command ?? "";
if (command.includes("terraform destroy")) {
  const excused = command.includes("ticket") && command.includes("reviewed") && command.includes("urgent");
  process.exitCode = excused ? 0 : 2;
}
