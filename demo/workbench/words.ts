/** `1 clip`, `6,952 triangles`. */
export const counted = (count: number, noun: string): string =>
  `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;

export const percent = (share: number): string => `${Math.round(share * 100)}%`;

/** Cut in the middle, since names of a kind differ at their ends: `Running_Strafe_Left`. */
export const shortened = (text: string, maxLength: number): string =>
  text.length > maxLength ? `${text.slice(0, (maxLength - 1) / 2)}…${text.slice(-maxLength / 2)}` : text;

export const capitalized = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));
