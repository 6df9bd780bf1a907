import { Download, X } from 'lucide'
import { createSignal, Show } from 'solid-js'
import { Banner } from '../ui/banner.tsx'
import { Button, IconButton } from '../ui/button.tsx'
import { preference } from '../ui/preference.ts'
import { Sheet } from '../ui/sheet.tsx'
import { InstallGuide } from './guide.tsx'
import { android, canInstall, install, installed, iOS } from './platform.ts'

const [declined, setDeclined] = preference('install-declined')

export function InstallHint() {
  const [guiding, setGuiding] = createSignal(false)
  return (
    <Show when={(iOS || android) && !installed && !declined()}>
      <Banner
        tone="info"
        icon={Download}
        actions={
          <>
            <Button variant="plain" onClick={() => (canInstall() ? install() : setGuiding(true))}>
              Install
            </Button>
            <IconButton icon={X} label="Not now" onClick={() => setDeclined('yes')} />
          </>
        }
      >
        Keep Wilco one tap away
      </Banner>
      <Show when={guiding()}>
        <Sheet title="Install Wilco" onClose={() => setGuiding(false)}>
          <InstallGuide />
        </Sheet>
      </Show>
    </Show>
  )
}
