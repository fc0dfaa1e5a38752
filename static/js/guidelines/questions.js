// The question editor. All that it knows of a type is in that type's template.

import { editCategories, newCategory } from "./categories.js";
import { arrange, bind, changed, editor, former, part, valueOf } from "./parts.js";

const store = editor.querySelector("input[type=hidden]");
const questions = JSON.parse(store.value);
const published = JSON.parse(document.getElementById("published-questions").textContent);
const cards = editor.querySelector("[data-list=questions]");
const addButton = editor.querySelector("[data-do=add-question]");

// Noted once, or typing a new question's short name could make it pass for a published one.
const history = new Map(questions.map((question) => [question, published.find(({ last }) => last.key === question.key)]));

const typeOf = (question) => document.getElementById(`type-${question.type}`);

function draw() {
  cards.replaceChildren(...questions.map(card));
  const retired = published.filter((old) => !questions.some((question) => history.get(question) === old));
  editor.querySelector("[data-list=former-questions]").replaceChildren(
    ...retired.map((old) =>
      former(`${old.last.prompt || old.last.key}: retired`, () => {
        const question = structuredClone(old.last);
        history.set(question, old);
        redraw(questions.push(question) - 1);
      }),
    ),
  );
}

function redraw(position, field = "prompt") {
  draw();
  (cards.children[position]?.querySelector(`[data-field=${field}]`) ?? addButton).focus();
  changed();
}

/** Gives a question its type's defaults, and empty rows for the categories that it needs. */
function settle(question) {
  const type = typeOf(question);
  for (const control of type.content.querySelectorAll("[data-field]")) {
    question[control.dataset.field] ??= valueOf(control);
  }
  while (question.categories.length < type.dataset.fewest) question.categories.push(newCategory());
  return question;
}

function card(question, position) {
  const item = part("question");
  const [type, old] = [typeOf(question), history.get(question)];
  const hasCategories = type.dataset.fewest > 0;
  item.root.setAttribute("aria-label", `Question ${position + 1}`);
  item.piece("description").textContent = type.dataset.description;
  item.piece("key").before(type.content.cloneNode(true));
  item.piece("key").hidden = item.field("type").disabled = Boolean(old);
  if (old) item.field("prompt").placeholder = question.key;
  item.piece("categories").hidden = !hasCategories;
  item.piece("options").open = !hasCategories;
  item.root.querySelector(".menu").hidden = questions.length === 1;
  bind(item.root, question);
  arrange(item, questions, question, redraw);
  item.field("type").onchange = () => redraw(questions.indexOf(settle(question)), "type");
  editCategories(item, question.categories, old?.categories ?? []);
  return item.root;
}

addButton.onclick = () => {
  const type = part("question").field("type").value;
  redraw(questions.push(settle({ type, key: "", prompt: "", categories: [] })) - 1);
};

editor.addEventListener("edit", () => {
  store.value = JSON.stringify(questions);
  store.dispatchEvent(new Event("input", { bubbles: true }));
});

// Enter in a field would submit the form halfway through.
store.form.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.target.matches("input")) event.preventDefault();
});

draw();
