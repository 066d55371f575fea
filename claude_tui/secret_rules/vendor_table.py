"""The keys that their issuer's prefix gives away. A new one is one more line."""

from typing import NamedTuple


class Vendor(NamedTuple):
    kind: str
    anchors: str  # what a key starts with, separated by spaces
    pattern: str


_ALNUM = "[A-Za-z0-9]"
_BASE64 = "[A-Za-z0-9+/=]"
_URL_SAFE = "[A-Za-z0-9_-]"
_HEX = "[0-9a-f]"

# Of those that share an anchor, the first that matches wins.
VENDORS = (
    Vendor("AWS access key", "AKIA ASIA", f"A[KS]IA[A-Z0-9]{{16}}(?!{_ALNUM})"),
    Vendor("Anthropic API key", "sk-", rf"sk-ant-[a-z]{{2,8}}\d\d-{_URL_SAFE}{{24,}}"),
    Vendor("OpenRouter API key", "sk-", f"sk-or-v1-{_HEX}{{40,}}"),
    Vendor("OpenAI API key", "sk-", f"sk-{_URL_SAFE}{{32,}}"),
    Vendor("GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_", f"gh._{_ALNUM}{{30,}}"),
    Vendor("GitHub token", "github_pat_", f"github_pat_{_URL_SAFE}{{40,}}"),
    Vendor("GitLab token", "glpat- glrt-", f"gl(?:pat|rt)-{_URL_SAFE}{{20,}}"),
    Vendor("Stripe key", "sk_ rk_live_", f"[sr]k_(?:live|test)_{_ALNUM}{{20,}}"),
    Vendor("API key", "sk_", f"sk_{_ALNUM}{{32,}}"),
    Vendor("Stripe webhook secret", "whsec_", f"whsec_{_BASE64}{{24,}}"),
    Vendor("Slack token", "xox xapp-", rf"(?:xox[abcdeprs]|xapp)-\d{_URL_SAFE}{{16,}}"),
    Vendor("Google API key", "AIza", f"AIza{_URL_SAFE}{{35}}(?!{_ALNUM})"),
    Vendor("Google OAuth secret", "GOCSPX-", f"GOCSPX-{_URL_SAFE}{{24,}}"),
    Vendor("Google OAuth secret", "ya29.", rf"ya29\.(?:c\.)?{_URL_SAFE}{{24,}}"),
    Vendor("npm token", "npm_", f"npm_{_ALNUM}{{36,}}"),
    Vendor("PyPI token", "pypi-", f"pypi-Ag{_URL_SAFE}{{40,}}"),
    Vendor("Hugging Face token", "hf_", rf"hf_{_ALNUM}{{34,40}}(?!\w)"),
    Vendor("SendGrid key", "SG.", rf"SG\.{_URL_SAFE}{{20,24}}\.{_URL_SAFE}{{39,}}"),
    Vendor("DigitalOcean token", "dop_v1_", f"dop_v1_{_HEX}{{64,}}"),
    Vendor("Shopify token", "shpat_ shpss_", f"shp.._{_HEX}{{32,}}"),
    Vendor("Groq API key", "gsk_", f"gsk_{_ALNUM}{{48,}}"),
    Vendor("xAI API key", "xai-", f"xai-{_ALNUM}{{60,}}"),
    Vendor("Perplexity API key", "pplx-", f"pplx-{_ALNUM}{{40,}}"),
    Vendor("Replicate token", "r8_", f"r8_{_ALNUM}{{36,}}"),
    Vendor("Docker Hub token", "dckr_", f"dckr_[po]at_{_URL_SAFE}{{24,}}"),
    Vendor("Vault token", "hvs.", rf"hvs\.{_URL_SAFE}{{24,}}"),
    Vendor("Sentry token", "sntry", "sntry[su]_[A-Za-z0-9+/=_]{40,}"),
    Vendor("Linear API key", "lin_api_", f"lin_api_{_ALNUM}{{32,}}"),
    Vendor("Notion token", "ntn_", f"ntn_{_ALNUM}{{40,}}"),
    Vendor("Supabase token", "sbp_", f"sbp_{_ALNUM}{{40,}}"),
    Vendor("Databricks token", "dapi", f"dapi{_HEX}{{32,}}"),
    Vendor("Atlassian token", "ATATT", "ATATT[A-Za-z0-9_=-]{40,}"),
    Vendor("Grafana token", "glsa_", f"glsa_{_URL_SAFE}{{32,}}"),
    Vendor("Postman API key", "PMAK-", f"PMAK-{_URL_SAFE}{{40,}}"),
    Vendor("Tailscale key", "tskey-", f"tskey-{_URL_SAFE}{{24,}}"),
    Vendor("Doppler token", "dp.pt. dp.st.", rf"dp\...\.(?:\w{{1,30}}\.)?{_ALNUM}{{40,}}"),
    Vendor("Mailgun key", "key", f"key-{_HEX}{{32}}(?!{_ALNUM})"),
    Vendor("age secret key", "AGE-SECRET-KEY-1", "AGE-SECRET-KEY-1[A-Z0-9]{58,}"),
    Vendor(
        "JSON Web Token",
        "eyJ",
        rf"eyJ{_URL_SAFE}{{8,4096}} \. eyJ{_URL_SAFE}{{4,8192}} \. {_URL_SAFE}{{16,}}",
    ),
)

VENDOR_KINDS = frozenset(vendor.kind for vendor in VENDORS)
