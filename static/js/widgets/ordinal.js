import SingleLabel from "./single_label.js";

export default class Ordinal extends SingleLabel {
  constructor(question) {
    super(question);
    if (!this.list.matches(".filtered")) this.list.classList.add("scale");
  }
}
