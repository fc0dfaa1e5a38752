import SingleLabel from "./single_label.js";

const LETTERS_ACROSS_A_PHONE = 32;

export default class Ordinal extends SingleLabel {
  constructor(question) {
    super(question);
    if (!this.list.matches(".filtered")) this.list.classList.add("scale");
    this.list.classList.toggle("worded", this.list.textContent.length > LETTERS_ACROSS_A_PHONE);
  }
}
