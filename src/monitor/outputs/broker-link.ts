import { connect, type IClientOptions, type MqttClient } from "mqtt";
import type { Broker } from "./broker.js";

const RETRY_MILLISECONDS = 1000;
const KEEPALIVE_SECONDS = 10;
/** "Unacceptable protocol version", as MQTT 3.1.1 and MQTT 5 number it. */
const VERSION_REFUSED = [1, 132];

/** A connection to a broker that reconnects, and says once when it breaks and when it is back. */
export class BrokerLink {
  readonly client: MqttClient;
  /** Why the broker is out of reach, as a sentence, or null. */
  trouble: string | null = null;

  constructor({ url, username, password }: Broker, options: IClientOptions, onWarning: (message: string) => void) {
    const client = connect(url, {
      username,
      password,
      // Only from version 5 does a broker say that it has refused a message.
      protocolVersion: 5,
      keepalive: KEEPALIVE_SECONDS,
      reconnectPeriod: RETRY_MILLISECONDS,
      reconnectOnConnackError: true,
      connectTimeout: KEEPALIVE_SECONDS * 1000,
      ...options,
    });
    this.client = client;
    const report = (cause: string): void => {
      if (this.trouble || client.disconnecting) return;
      this.trouble = `The broker at ${url} is out of reach (${cause}).`;
      onWarning(this.trouble);
    };
    client.on("error", (error) => {
      const { code } = error as { code?: number | string };
      report(error.message || String(code));
      if (client.options.protocolVersion !== 5 || !VERSION_REFUSED.includes(code as number)) return;
      client.options.protocolVersion = 4;
      onWarning(
        `The broker at ${url} has no MQTT 5. Under 3.1.1, messages that its access list denies are lost without an error.`,
      );
    });
    client.on("close", () => report("the connection closed"));
    client.on("connect", () => {
      if (this.trouble) onWarning(`The broker at ${url} is back.`);
      this.trouble = null;
    });
  }
}
