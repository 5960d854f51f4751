// Light or dark: as last chosen in this browser, or else as the system has it.

ks.setTheme = (theme) => {
  document.documentElement.dataset.theme = theme;
  ks.repaint();
};

ks.themeButton = () => {
  const onclick = () => {
    const theme = document.documentElement.dataset.theme === "dark" ? "light" : "dark";
    ks.setTheme(theme);
    ks.storage()?.setItem("kernelscope-theme", theme);
  };
  return ks.el("button.quiet", { id: "theme", onclick, title: "Light or dark", "aria-label": "Light or dark" }, "◐");
};

ks.storage = () => {
  try {
    return localStorage;
  } catch {
    return null; // some browsers deny it to files
  }
};

ks.setTheme(
  ks.storage()?.getItem("kernelscope-theme") ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light"),
);
