// First, so that the workers start while the rest loads.
import './journal/index.ts'
import './ui/index.css'
import './shell/shell.css'
import { render } from '@solidjs/web'
import { App } from './shell/app.tsx'
import { followViewport } from './shell/viewport.ts'

followViewport()
const root = document.getElementById('app')
if (root) render(() => <App />, root)
