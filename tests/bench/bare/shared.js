import { expose, wrap } from 'comlink'

let storage
const owner = { lend: (port) => void (storage = wrap(port)), insert: (text) => storage.insert(text) }
self.addEventListener('connect', ({ ports: [port] }) => expose(owner, port))
