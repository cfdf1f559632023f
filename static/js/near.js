// Calls back for elements as they come near the screen: at once for those in sight, then for the rest.

const PAUSE_MS = 200;
const STEP_MS = 20;

const isInSight = ({ top, bottom }) => bottom > 0 && top < innerHeight;

export function whenNear(act) {
  const waiting = new Set();
  let timer;

  function actOnNext() {
    const [next] = [...waiting].sort((a, b) => distance(a) - distance(b));
    if (!next) return;
    waiting.delete(next);
    timer = setTimeout(actOnNext, STEP_MS);
    if (next.isConnected) act(next);
  }

  const distance = (element) => Math.abs(element.getBoundingClientRect().top - innerHeight / 2);

  return new IntersectionObserver(
    (entries) => {
      for (const { target, isIntersecting, boundingClientRect } of entries) {
        waiting.delete(target);
        if (isIntersecting && isInSight(boundingClientRect)) act(target);
        else if (isIntersecting) waiting.add(target);
      }
      clearTimeout(timer);
      timer = setTimeout(actOnNext, PAUSE_MS);
    },
    { rootMargin: "1500px" },
  );
}
