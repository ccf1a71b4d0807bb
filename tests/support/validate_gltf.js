// Prints what Khronos's validator finds. Arguments: the folder of its package, and the glTF file.
const fs = require("fs");
const path = require("path");
const [folder, file] = process.argv.slice(2);
const read = (name) => new Uint8Array(fs.readFileSync(name));
const externalResourceFunction = async (uri) => read(path.resolve(path.dirname(file), decodeURIComponent(uri)));
require(path.resolve(folder))
  .validateBytes(read(file), { externalResourceFunction })
  .then((report) => console.log(JSON.stringify(report.issues)));
