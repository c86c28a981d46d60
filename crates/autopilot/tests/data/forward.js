// Runs a command in a network namespace that has only loopback, and carries these ports out through Unix sockets.
// Usage: node forward.js FOLDER PORT,PORT COMMAND...
const net = require("net");
const [folder, ports, command, ...rest] = process.argv.slice(2);

const listen = (port) =>
  new Promise((resolve) => {
    const carry = (near) => {
      const far = net.connect(`${folder}/${port}.sock`);
      near.pipe(far).pipe(near);
      for (const end of [near, far]) end.on("error", () => {}).on("close", () => [near, far].map((each) => each.destroy()));
    };
    net.createServer(carry).listen(Number(port), "127.0.0.1", resolve);
  });

Promise.all(ports.split(",").map(listen)).then(() => {
  require("child_process")
    .spawn(command, rest, { stdio: "inherit" })
    .on("exit", (code) => process.exit(code ?? 1));
});
