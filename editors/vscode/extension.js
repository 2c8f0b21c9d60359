const { LanguageClient } = require("vscode-languageclient/node");

let client;

exports.activate = () => {
  client = new LanguageClient("pipec", { command: "pipec", args: ["lsp"] }, { documentSelector: [{ language: "pipe" }] });
  return client.start();
};

exports.deactivate = () => client?.stop();
