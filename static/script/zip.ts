// Zip archives. Few visits need them, so this is a script of its own, fetched on demand.

export { unzipSync, zipSync } from "fflate";
