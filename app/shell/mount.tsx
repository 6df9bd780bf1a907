import { render } from '@solidjs/web'
import { warmUpLexer } from '../text/blocks.ts'
import { App } from './app.tsx'
import { followViewport } from './viewport.ts'

followViewport()
const root = document.getElementById('app')
if (root) render(() => <App />, root)
// The journal is still opening, so the tab has time to spare.
setTimeout(warmUpLexer)
