// The little of Node's interface that the plugin uses.

declare const process: { env: Record<string, string | undefined> };

declare module "node:child_process" {
  interface Input {
    on(event: "error", listener: (error: Error) => void): this;
    end(text: string): void;
  }
  interface Output {
    setEncoding(encoding: "utf8"): this;
    on(event: "data", listener: (text: string) => void): this;
  }
  interface ChildProcess {
    stdin: Input;
    stdout: Output;
    on(event: "error", listener: (error: Error) => void): this;
    on(event: "close", listener: () => void): this;
  }
  interface Options {
    stdio: ["pipe", "pipe", "ignore"];
    timeout: number | undefined;
    windowsHide: boolean;
  }
  export function spawn(command: string, args: string[], options: Options): ChildProcess;
}
