// Runs a translated program in a worker of static/runner.html. Nothing that comes back is trusted,
// so the limits are kept here.

const MOST_SECONDS = 30;
const MOST_CHARACTERS = 100_000;
/** Output is passed on this often, and not print by print. */
const FLUSH_MS = 50;

export interface Message {
  output?: string;
  exitCode?: number;
  crash?: string;
}

/**
 * `onEnd` is told why, if the program did not reach its end. Calling the result stops the program,
 * and nothing is heard of it afterwards.
 */
export function run(
  script: string,
  onOutput: (text: string) => void,
  onEnd: (why: string | undefined) => void,
): () => void {
  const frame = Object.assign(document.createElement("iframe"), { hidden: true });
  const { port1: port, port2: framePort } = new MessageChannel();
  let [unsent, characters, isOver] = ["", 0, false];

  const flush = (): void => {
    if (unsent) onOutput(unsent);
    unsent = "";
  };
  const flusher = setInterval(flush, FLUSH_MS);
  const timer = setTimeout(
    () => end(`It was stopped after ${MOST_SECONDS} seconds.`),
    MOST_SECONDS * 1000,
  );
  const stop = (): void => {
    isOver = true;
    clearInterval(flusher);
    clearTimeout(timer);
    port.close();
    frame.remove();
  };
  const end = (why?: string): void => {
    if (isOver) return;
    stop();
    flush();
    onEnd(why);
  };

  port.onmessage = ({ data }: MessageEvent<Message | null>) => {
    if (typeof data?.output !== "string") return end(fault(data));
    unsent += data.output.slice(0, MOST_CHARACTERS - characters);
    characters += Math.max(1, data.output.length);
    if (characters > MOST_CHARACTERS) {
      end(`It was stopped after ${MOST_CHARACTERS.toLocaleString("en")} characters of output.`);
    }
  };
  const loaded = new Promise((done) => frame.addEventListener("load", done));
  frame.sandbox.add("allow-scripts");
  frame.src = new URL("runner.html", import.meta.url).href;
  document.body.append(frame);
  Promise.all([runtime(), loaded]).then(
    ([runtime]) => {
      const whole = `(() => {${runtime}})();\n${script}\n;finish();`;
      frame.contentWindow?.postMessage(whole, "*", [framePort]);
    },
    () => end("The code that runs programs could not be fetched from the server."),
  );
  return stop;
}

function fault(last: Message | null): string | undefined {
  if (last?.exitCode === 0) return undefined;
  if (last?.exitCode !== undefined) return "It halted at an `expect` that failed.";
  const cause = typeof last?.crash === "string" ? last.crash.slice(0, 200) : "";
  if (/call stack|too much recursion/i.test(cause)) return "It recursed too deeply.";
  return `It crashed: ${cause.replace(/^Uncaught (Error: )?/, "")}.`;
}

async function runtime(): Promise<string> {
  const response = await fetch(new URL("runtime.js", import.meta.url));
  if (!response.ok) throw new Error(response.statusText);
  return response.text();
}
