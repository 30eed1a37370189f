// Starts `validate lsp` for YAML files and Helm templates.

const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

/** @type {LanguageClient | undefined} */
let client;

/** @returns {Promise<void>} */
async function activate() {
  /** @type {string} */
  const command = vscode.workspace.getConfiguration("kubeValidate").get("path", "kube-validate");
  const documentSelector = ["yaml", "helm"].flatMap((language) =>
    ["file", "untitled"].map((scheme) => ({ language, scheme })),
  );
  client = new LanguageClient("kubeValidate", "kube-validate", { command, args: ["lsp"] }, { documentSelector });
  await client.start();
}

/** @returns {Promise<void>} */
async function deactivate() {
  await client?.stop();
}

module.exports = { activate, deactivate };
