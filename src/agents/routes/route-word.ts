// The two words by which routes reach the agents' kernels. Agents on open ground have them too.

/** The bits of `Agent.route`. It is 0 for an order that needs no route. */
export const ROUTE = {
  /** The mask of a `FIELD`'s address. */
  field: 2 ** 25 - 1,
  /** The field, if any, is from an earlier order. */
  isPending: 2 ** 25,
  /** The agent is one of a group, and has not been given its spot. */
  awaitsSpot: 2 ** 26,
  /** `Agent.goal` is the nearest point to a goal that cannot be reached. */
  isStandIn: 2 ** 27,
  /** That point is not within the order's distance of the goal. */
  isShort: 2 ** 28,
  /** The agent's spot is near a stand-in for its group's goal. */
  isGroupShort: 2 ** 29,
} as const;

/** The kind of event by which an agent says that its field does not lead from where it is. It follows those of `STATUS`. */
export const EVENT_LOST = 4;
