// An image that reports where it is clicked, as shares of its width and height.
export default function ({ data, parentElement, setTriggerValue }) {
  const image = parentElement.querySelector("img");
  const ring = parentElement.querySelector("span");
  image.src = data.source;
  image.alt = data.alt;
  image.onclick = (event) => {
    const box = image.getBoundingClientRect();
    const across = (event.clientX - box.left) / box.width;
    setTriggerValue("click", [across, (event.clientY - box.top) / box.height]);
  };
  ring.hidden = !data.ring;
  if (data.ring) {
    [ring.style.left, ring.style.top] = data.ring.map((share) => `${100 * share}%`);
  }
}
