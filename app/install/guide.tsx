import { Download } from 'lucide'
import { For, Show } from 'solid-js'
import { Button } from '../ui/button.tsx'
import { canInstall, install, installSteps } from './platform.ts'

export function InstallGuide() {
  return (
    <>
      <p class="muted">Installed, Wilco opens in one tap, keeps its storage and can notify you.</p>
      <Show
        when={canInstall()}
        fallback={
          <ol class="steps">
            <For each={installSteps()}>{(step) => <li>{step}</li>}</For>
          </ol>
        }
      >
        <Button variant="tonal" icon={Download} onClick={install}>
          Install Wilco
        </Button>
      </Show>
    </>
  )
}
