// A stock slider reads its number box with parseFloat, which stops at the first character that it
// does not expect: "0,05" gives 0 and "1/4" gives 1. The kernel never sees the text, so it is
// normalized here first. This runs once for each lab, as the onload handler of its style element.
if (!window.gdNormalizesNumbers) {
  window.gdNormalizesNumbers = true

  const DECIMAL_NUMBER = /^[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?$/i
  const THOUSANDS_OR_DECIMAL = /^[-+]?[1-9]\d{0,2},\d{3}$/ // "1,250" may be 1250 or 1.25

  // Return the number as parseFloat reads it whole, or "", for which the box restores its value.
  const normalizeNumber = (typedText) => {
    const text = typedText.trim().replaceAll("−", "-")
    if (!DECIMAL_NUMBER.test(text) || THOUSANDS_OR_DECIMAL.test(text)) return ""
    return String(Number(text.replace(",", ".")))
  }

  const normalizeBox = (event) => {
    if (event.key === "Enter" && event.target.matches?.(".gd-controls .widget-readout")) {
      event.target.textContent = normalizeNumber(event.target.textContent)
    }
  }

  // In the capture phase, so as to precede the widget's own handler.
  window.addEventListener("keydown", normalizeBox, true)
}
