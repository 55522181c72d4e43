#!/bin/sh
# Starts the archive's Node. It uses the machine's C and C++ libraries if Dawn loads with them, since the
# machine's Vulkan driver was built for those, and otherwise the archive's. It calls no other program.
here=$(cd "${0%/*}" && pwd)
node=$here/bin/node
load_dawn='require(process.argv[1])'
dawn=$here/node_modules/webgpu/dist/linux-x64/dawn.node

if "$node" -e "$load_dawn" "$dawn" 2>/dev/null; then exec "$node" "$@"; fi

export LD_LIBRARY_PATH="$here/lib/cxx${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
if "$node" -e "$load_dawn" "$dawn" 2>/dev/null; then exec "$node" "$@"; fi

exec "$here/lib/libc/ld-linux-x86-64.so.2" --library-path "$here/lib/libc:$LD_LIBRARY_PATH" "$node" "$@"
