import { go, linkTo, redraw } from "./address.js";
import { loadSession, post } from "./api.js";
import { form, h, labelled } from "./dom.js";
import { t } from "./language.js";

export async function signInView(parameters) {
  const problem = h("p", { class: "problem", role: "alert" });

  async function submit(data) {
    try {
      await post("session", { token: data.get("token") });
      await loadSession();
    } catch (error) {
      problem.textContent = error.status === 401 ? t("wrongToken") : error.message;
      return;
    }
    const back = parameters.get("back") ?? "";
    if (parameters.get("view") !== "sign-in") redraw();
    else go(back.startsWith("?") && !back.includes("view=sign-in") ? back : linkTo(""));
  }

  const box = { name: "token", type: "password", dir: "ltr", autocomplete: "current-password", required: true, autofocus: true };
  const content = form({ class: "card narrow" }, submit,
    h("h1", {}, t("signIn")),
    labelled(t("token"), h("input", box)),
    problem,
    h("button", { class: "primary" }, t("signIn")));
  return { title: t("signIn"), content };
}
