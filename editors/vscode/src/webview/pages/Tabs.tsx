import type { ComponentChildren, JSX } from "preact";

export interface Tab {
  id: string;
  label: ComponentChildren;
}

interface TabsProps {
  label: string;
  tabs: Tab[];
  selected: string;
  select: (id: string) => void;
  children: ComponentChildren;
}

const STEPS: Record<string, number> = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 };

/** A page with a list down its side, or across its top when it is narrow. */
export function Tabs({ label, tabs, selected, select, children }: TabsProps): JSX.Element {
  const keyDown = (event: KeyboardEvent) => {
    const step = STEPS[event.key];
    if (!step) return;
    event.preventDefault();
    const index = (tabs.findIndex(({ id }) => id === selected) + step + tabs.length) % tabs.length;
    select(tabs[index]!.id);
    ((event.currentTarget as HTMLElement).children[index] as HTMLElement).focus();
  };
  return (
    <main class="page">
      <h1>{label}</h1>
      <div role="tablist" aria-label={label} onKeyDown={keyDown}>
        {tabs.map((tab) => (
          <button
            key={tab.id}
            type="button"
            role="tab"
            aria-selected={tab.id === selected}
            tabIndex={tab.id === selected ? 0 : -1}
            onClick={() => select(tab.id)}
          >
            {tab.label}
          </button>
        ))}
      </div>
      <section key={selected} role="tabpanel">
        {children}
      </section>
    </main>
  );
}
