// The type of the views' own state. It is global so that core/ can name it without importing a view.

type Declared<Slice extends { kept: object; perPhoto: object }> = Slice["kept"] & Slice["perPhoto"];

type ViewsState = Declared<typeof import("./softhard/index.js").SOFT_HARD_STATE> &
  Declared<typeof import("./scores/index.js").SCORES_STATE> &
  Declared<typeof import("./why/index.js").WHY_STATE> &
  Declared<typeof import("./lambda/index.js").LAMBDA_STATE> &
  Declared<typeof import("./models/index.js").MODELS_STATE> &
  Declared<typeof import("./lab/state.js").LAB_STATE>;
