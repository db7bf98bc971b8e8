// The mouse, a pen or a finger on a timeline: choosing, playing, and moving boundaries.

/** @import { Editor } from "./editor.js" */
/** @import { Timeline } from "./timeline.js" */

/** In pixels: how near to a boundary takes hold of it, and how far a click may slip. */
const [GRIP, SLIP] = [5, 3];
const CLEARANCE = 0.01;

/** @param {Timeline} timeline @param {Editor} editor */
export function listenToPointer(timeline, editor) {
  const { stage } = timeline;

  /** @param {MouseEvent} event */
  function under(event) {
    const lane = [...timeline.lanes.children].findIndex((element) => {
      const { top, bottom } = element.getBoundingClientRect();
      return top <= event.clientY && event.clientY < bottom;
    });
    const [tier, time] = [timeline.utterance?.tiers[lane], timeline.timeAt(event)];
    const edges = tier?.spans.flatMap((span) => [span.start, span.end]) ?? [];
    const span = timeline.spanAt(tier?.name, time);
    // The middle of a narrow span must still be there to click.
    const grip = Math.min(
      GRIP / timeline.scale,
      span && !tier?.points ? (span.end - span.start) / 4 : Infinity,
    );
    const [edge] = edges
      .filter((one) => Math.abs(one - time) <= grip)
      .sort((a, b) => Math.abs(a - time) - Math.abs(b - time));
    const { chosen } = timeline;
    const sides = /** @type {("start" | "end")[]} */ (
      chosen && chosen.end > chosen.start ? ["start", "end"] : []
    );
    const side = sides.find((one) => Math.abs((chosen?.[one] ?? 0) - time) <= grip);
    return {
      tier,
      time,
      span,
      edges,
      chosen,
      side,
      edge: /** @type {number | undefined} */ (edge),
    };
  }

  /** @type {(ReturnType<typeof under> & {x: number, dragged: boolean}) | null} */
  let held = null;

  stage.onpointerdown = (event) => {
    if (event.button) return;
    held = { ...under(event), x: event.clientX, dragged: false };
    stage.setPointerCapture(event.pointerId);
  };

  stage.onpointermove = (event) => {
    if (!held) {
      const { edge, side } = under(event);
      return void stage.classList.toggle("gripping", edge !== undefined || !!side);
    }
    held.dragged ||= Math.abs(event.clientX - held.x) > SLIP;
    if (!held.dragged) return;
    const { tier, edge, edges, chosen, side } = held;
    let time = timeline.timeAt(event);
    if (edge === undefined && chosen && side) {
      const stays = side === "start" ? chosen.end : chosen.start;
      return timeline.choose({
        ...chosen,
        start: Math.min(time, stays),
        end: Math.max(time, stays),
      });
    }
    if (edge === undefined) {
      return timeline.choose({
        start: Math.min(time, held.time),
        end: Math.max(time, held.time),
        tier: tier?.name,
      });
    }
    // A boundary stops short of its neighbours.
    time = Math.max(
      time,
      ...edges.filter((one) => one < edge - 0.002).map((one) => one + CLEARANCE),
    );
    time = Math.min(
      time,
      ...edges.filter((one) => one > edge + 0.002).map((one) => one - CLEARANCE),
    );
    timeline.choose({ start: time, end: time, tier: tier?.name, edge: true });
  };

  stage.onpointerup = () => {
    if (!held) return;
    const { tier, time, span, edge, dragged, chosen, side } = held;
    held = null;
    if (tier && edge !== undefined) {
      if (dragged) {
        const moved = editor.at.start;
        editor.putBoundary(tier.name, moved, edge);
        // The chosen span stays chosen while its edges are being put right.
        if (chosen?.tier !== tier.name || !side) return;
        timeline.choose({ ...chosen, [side]: moved });
        return editor.listen();
      }
      return timeline.choose({
        start: edge,
        end: edge,
        tier: tier.name,
        edge: true,
        span: tier.points ? timeline.spanAt(tier.name, edge) : undefined,
      });
    }
    if (!dragged) {
      timeline.choose({
        start: span?.start ?? time,
        end: span?.end ?? time,
        tier: tier?.name,
        span,
      });
    }
    if (dragged || span || !tier) editor.listen();
  };

  stage.onpointercancel = () => (held = null);

  stage.ondblclick = (event) => {
    const { tier, time, edge } = under(event);
    if (tier && edge === undefined) editor.putBoundary(tier.name, time);
  };
}
