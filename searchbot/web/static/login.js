// The printed link holds the secret after its #, which a browser sends to no server, proxy or other site.
function useSecretInAddress() {
  const secret = new URLSearchParams(location.hash.slice(1)).get("secret");
  if (secret === null) return;
  history.replaceState(null, "", location.pathname + location.search);
  const form = document.getElementById("login");
  if (!form) return;
  form.elements.secret.value = secret;
  form.submit();
}

useSecretInAddress();
addEventListener("hashchange", useSecretInAddress);
