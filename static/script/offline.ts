// The service worker of an exported site. It stores every file on the first visit. A later export
// takes over once the site's tabs are closed, so no page ever mixes the files of two.

/** `laurel export` writes this ahead of the script. */
declare const site: { version: string; files: string[] };

// TypeScript's types for service workers cannot be loaded beside those for pages.
interface WorkerEvent {
  request: Request;
  respondWith(response: Promise<Response>): void;
  waitUntil(work: Promise<unknown>): void;
}
declare const self: {
  clients: { claim(): Promise<void> };
  registration: { scope: string };
  addEventListener(type: string, listener: (event: WorkerEvent) => void): void;
};

const { scope } = self.registration;
// Several exports may share an origin, and with it the caches.
const family = `laurel ${scope} `;
const cacheName = family + site.version;
const addresses = site.files.map((file) => canonical(new URL(file, scope)));

self.addEventListener("install", (event) => event.waitUntil(store()));
self.addEventListener("activate", (event) => event.waitUntil(takeOver()));
self.addEventListener("fetch", (event) => {
  const address = canonical(new URL(event.request.url));
  if (event.request.method === "GET" && addresses.includes(address)) {
    event.respondWith(
      caches.match(address, { cacheName }).then((stored) => stored ?? fetch(event.request)),
    );
  }
});

async function store(): Promise<void> {
  const cache = await caches.open(cacheName);
  await cache.addAll(addresses.map((address) => new Request(address, { cache: "no-cache" })));
}

async function takeOver(): Promise<void> {
  const old = (await caches.keys()).filter((key) => key.startsWith(family) && key !== cacheName);
  await Promise.all(old.map((key) => caches.delete(key)));
  await self.clients.claim();
}

/** Some hosts redirect index.html to its folder, and a page cannot be loaded from a redirect. */
function canonical({ origin, pathname }: URL): string {
  return origin + pathname.replace(/\/index\.html$/, "/");
}

export {};
