// Keeps the progress of running jobs fresh, and reloads the page when one of them ends.

async function refresh() {
  const running = document.querySelectorAll("[data-running]");
  if (!running.length) return;
  try {
    const reply = await fetch(location.href);
    const page = new DOMParser().parseFromString(await reply.text(), "text/html");
    for (const shown of running) {
      const fresh = page.getElementById(shown.id);
      if (!fresh) return location.reload();
      shown.replaceWith(fresh);
    }
  } catch {
    // The server is away for a moment; the next turn asks again.
  }
  setTimeout(refresh, 1000);
}

setTimeout(refresh, 500);
