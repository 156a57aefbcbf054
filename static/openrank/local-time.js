// Adds the reader's own time after each time that is given in another zone.
const format = (moment, timeZone) =>
  moment.toLocaleString("en-GB", {
    weekday: "long", day: "numeric", month: "long", hour: "2-digit", minute: "2-digit", timeZone,
  });

for (const time of document.querySelectorAll("time[data-zone]")) {
  const moment = new Date(time.dateTime);
  const own = format(moment);
  if (own !== format(moment, time.dataset.zone)) time.after(`, which is ${own} your time`);
}
