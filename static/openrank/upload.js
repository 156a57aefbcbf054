// Refuses files that are too large before the browser spends minutes sending them.

const input = document.querySelector("input[data-max-bytes]");
const megabytes = (bytes) => Math.ceil(bytes / 2 ** 20);

input.form.addEventListener("submit", (event) => {
  const size = [...input.files].reduce((sum, file) => sum + file.size, 0);
  const limit = Number(input.dataset.maxBytes);
  if (size <= limit) return;
  event.preventDefault();
  input.setCustomValidity(
    `These files come to ${megabytes(size)} MB, and one import takes at most ${megabytes(limit)} MB.`,
  );
  input.reportValidity();
});
input.addEventListener("change", () => input.setCustomValidity(""));
