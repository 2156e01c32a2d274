// Loaded before a server that would listen on every interface. It keeps that server on loopback, and
// prints its address, since a test lets the system pick the port.
import { Server } from "node:net";

const listen = Server.prototype.listen;
Server.prototype.listen = function (port, ready) {
  this.once("listening", () => console.log(`at http://127.0.0.1:${this.address().port}/mcp`));
  return listen.call(this, Number(port), "127.0.0.1", ready);
};
