// The little of Node's interface that the plugin uses.

declare const process: { env: Record<string, string | undefined>; platform: string };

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
    env: Record<string, string | undefined>;
    timeout: number | undefined;
    windowsHide: boolean;
  }
  export function spawn(command: string, args: string[], options: Options): ChildProcess;
}

declare module "node:fs" {
  export function mkdtempSync(prefix: string): string;
  export function rmSync(path: string, options: { recursive: boolean; force: boolean }): void;
}

declare module "node:net" {
  interface Socket {
    setEncoding(encoding: "utf8"): this;
    on(event: "data", listener: (text: string) => void): this;
    on(event: "error", listener: () => void): this;
    end(text: string): void;
    destroy(): void;
  }
  interface Server {
    on(event: "error", listener: () => void): this;
    listen(path: string): this;
    unref(): this;
    close(): void;
  }
  export function createServer(listener: (socket: Socket) => void): Server;
}

declare module "node:os" {
  export function tmpdir(): string;
}
