/** One entry of a crowd's modifier stack. */
export interface Modifier {
  readonly name: string;
}
