/** One block of a stream of server-sent events. It may have any of the fields. */
export interface Message {
  event?: string;
  data?: string;
  id?: string;
  retry?: number;
}

/** Splits one connection's bytes into messages, wherever its chunks end. A message that is cut short is never given. */
export class EventStreamParser {
  private readonly decoder = new TextDecoder();
  private rest = "";
  private message: Message = {};

  *push(chunk: Uint8Array): Generator<Message> {
    const lines = (this.rest + this.decoder.decode(chunk, { stream: true })).split(/\r?\n/);
    this.rest = lines.pop() ?? "";
    for (const line of lines) {
      const { message } = this;
      const [, name, value = ""] = line.match(/^([^:]*):? ?(.*)/s) ?? [];
      if (line === "") {
        this.message = {};
        yield message;
      } else if (name === "event" || name === "id") {
        message[name] = value;
      } else if (name === "data") {
        message.data = message.data === undefined ? value : `${message.data}\n${value}`;
      } else if (name === "retry" && /^\d+$/.test(value)) {
        // Unlike the other fields, it counts even if its block never ends.
        yield { retry: Number(value) };
      }
    }
  }
}
