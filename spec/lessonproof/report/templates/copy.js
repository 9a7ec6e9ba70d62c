// The buttons stay hidden where scripts do not run; there a tap on the code selects all of it.
for (const button of document.querySelectorAll(".copy button")) {
  button.hidden = false;
  button.addEventListener("click", () => {
    getSelection().selectAllChildren(button.parentElement.querySelector("pre"));
    // Not navigator.clipboard, which a page lacks when a phone opens it from its downloads.
    if (document.execCommand("copy")) button.textContent = button.dataset.done;
  });
}
