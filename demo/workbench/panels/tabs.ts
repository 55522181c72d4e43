import { element } from '../../shared/page.js';
import { setAttributes } from '../dom.js';

/** Makes the page's tabs work by pointer and by the arrow keys. */
export function setUpTabs(onSelect: () => void): void {
  const tabs = [...document.querySelectorAll<HTMLElement>('[role=tab]')];
  const select = (chosen: HTMLElement): void => {
    for (const tab of tabs) {
      setAttributes(tab, { 'aria-selected': String(tab === chosen), tabindex: tab === chosen ? 0 : -1 });
      element(`#${tab.getAttribute('aria-controls')}`).hidden = tab !== chosen;
    }
  };
  tabs.forEach((tab, index) => {
    tab.addEventListener('click', () => {
      select(tab);
      onSelect();
    });
    tab.addEventListener('keydown', ({ key }) => {
      if (key !== 'ArrowLeft' && key !== 'ArrowRight') return;
      const next = tabs[(index + (key === 'ArrowLeft' ? tabs.length - 1 : 1)) % tabs.length];
      next.focus();
      next.click();
    });
  });
  select(tabs[0]);
}
