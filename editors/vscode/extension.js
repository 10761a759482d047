// @ts-check
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

/** @param {vscode.ExtensionContext} context */
exports.activate = async (context) => {
  /** @type {string[]} */
  const [command, ...args] = vscode.workspace.getConfiguration("patsel").get("command", []);
  const client = new LanguageClient("patsel", { command, args }, { documentSelector: [{ scheme: "file", language: "pat" }] });
  context.subscriptions.push(client);
  await client.start();
};
