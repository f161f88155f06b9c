import * as vscode from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

const units = "service,socket,timer,path,mount,automount,swap,target,slice,conf";
const quadlets = "container,volume,network,pod,kube,image,build,artifact";
const configs = "yaml,yml,json,ign,bu,butane,fcc";
const templates = "j2,jinja,jinja2,tpl,tmpl,tftpl,tf";
// A Butane source may deliver these as local files.
const delivered = "sh,env,toml,nmconnection,nft,rules,link,netdev";

// By name and not by language, since which language a unit has depends on the other extensions.
const documentSelector = [
  { scheme: "file", pattern: `**/*.{${[units, quadlets, configs, templates, delivered].join(",")}}` },
  { scheme: "file", language: "yaml" },
  ...["yaml", "json", "ini"].map((language) => ({ scheme: "untitled", language })),
];

let client: LanguageClient | undefined;
// One restart waits for the last, so that two servers never run.
let restarted = Promise.resolve();

export function activate(context: vscode.ExtensionContext): Promise<void> {
  const outputChannel = vscode.window.createOutputChannel("bootvet", { log: true });
  const restart = () => (restarted = restarted.then(stop).then(() => start(outputChannel)));
  context.subscriptions.push(
    outputChannel,
    vscode.commands.registerCommand("bootvet.restart", restart),
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("bootvet") && restart()),
  );
  return restart();
}

export function deactivate(): Promise<void> {
  return restarted.then(stop);
}

async function start(outputChannel: vscode.LogOutputChannel): Promise<void> {
  const settings = vscode.workspace.getConfiguration("bootvet");
  const command = settings.get<string>("path") || "bootvet";
  const args = ["lsp", ...settings.get<string[]>("flags", [])];
  client = new LanguageClient("bootvet", { command, args }, { documentSelector, outputChannel });
  try {
    await client.start();
  } catch {
    void vscode.window.showErrorMessage(`${command} did not start. Install bootvet, or check bootvet.path and bootvet.flags.`);
  }
}

async function stop(): Promise<void> {
  // One that never started cannot be stopped.
  await client?.dispose().catch(() => undefined);
  client = undefined;
}
