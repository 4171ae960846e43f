/** Below this width, the style sheets stack the panes. */
export const NARROW_PX = 820;
