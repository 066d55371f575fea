"""Ways in which a secret is written down, and ways in which none is. VALUE marks its place."""

import random
import string
import uuid

from tests.support import AWS_KEY, letters

HEX = "0123456789abcdef"
ALNUM = string.ascii_letters + string.digits
ALPHABETS = {
    "letters and digits": ALNUM,
    "lower case": string.ascii_lowercase,
    "upper case": string.ascii_uppercase,
    "letters": string.ascii_letters,
    "digits": string.digits,
    "hex": HEX,
    "base64": ALNUM + "+/",
    "common symbols": ALNUM + "!@#$%^&*",
    "printable": ALNUM + string.punctuation,
    "non-ASCII": ALNUM + "äöüßéñçøжщюя",
}
PEM_LINES = [letters(64, seed=line) for line in range(20)]
PEM = "\n".join(
    ["-----BEGIN RSA PRIVATE" + " KEY-----", *PEM_LINES, "-----END RSA PRIVATE KEY-----"]
)
# By kind: the text, with the secret between bars.
PLANTED = {
    "AWS access key": f"|{AWS_KEY}|",
    "Anthropic API key": f"|sk-ant-api03-{letters(93)}|",
    "OpenRouter API key": f"|sk-or-v1-{letters(64, HEX)}|",
    "OpenAI API key": f"|sk-proj-{letters(100)}|",
    "GitHub token": f"|ghp_{letters(36)}|",
    "GitLab token": f"|glpat-{letters(20)}|",
    "Stripe key": f"|sk_live_{letters(24)}|",
    "Stripe webhook secret": f"|whsec_{letters(32)}|",
    "Slack token": f"|xoxb-{letters(12, HEX[:10])}-{letters(24)}|",
    "Slack webhook": f"https://hooks.slack.com/services/|T0A1B2C3D/B0A1B2C3D/{letters(24)}|",
    "Google API key": f"|AIza{letters(35)}|",
    "Google OAuth secret": f"|GOCSPX-{letters(28)}|",
    "npm token": f"|npm_{letters(36)}|",
    "PyPI token": f"|pypi-Ag{letters(80)}|",
    "Hugging Face token": f"|hf_{letters(34)}|",
    "SendGrid key": f"|SG.{letters(22)}.{letters(43)}|",
    "DigitalOcean token": f"|dop_v1_{letters(64, HEX)}|",
    "Shopify token": f"|shpat_{letters(32, HEX)}|",
    "Groq API key": f"|gsk_{letters(52)}|",
    "xAI API key": f"|xai-{letters(80)}|",
    "JSON Web Token": f"|eyJ{letters(30)}.eyJ{letters(60)}.{letters(43)}|",
    "API key": f"|sk_{letters(48, HEX)}|",
    "Perplexity API key": f"|pplx-{letters(48)}|",
    "Replicate token": f"|r8_{letters(37)}|",
    "Docker Hub token": f"|dckr_pat_{letters(27)}|",
    "Vault token": f"|hvs.{letters(90)}|",
    "Sentry token": f"|sntryu_{letters(64, HEX)}|",
    "Linear API key": f"|lin_api_{letters(40)}|",
    "Notion token": f"|ntn_{letters(46)}|",
    "Supabase token": f"|sbp_{letters(40, HEX)}|",
    "Databricks token": f"|dapi{letters(32, HEX)}|",
    "Atlassian token": f"|ATATT{letters(180)}|",
    "Grafana token": f"|glsa_{letters(41)}|",
    "Postman API key": f"|PMAK-{letters(59, HEX)}|",
    "Tailscale key": f"|tskey-auth-{letters(48)}|",
    "Doppler token": f"|dp.st.prd.{letters(44)}|",
    "Mailgun key": f"|key-{letters(32, HEX)}|",
    "age secret key": f"|AGE-SECRET-KEY-1{letters(58).upper()}|",
    "Discord webhook": f"https://discord.com/api/webhooks/9081726354091/|{letters(68)}|",
    "Teams webhook": f"https://shop.webhook.office.com/b/IncomingWebhook/|{letters(32, HEX)}|",
    "Telegram bot token": f"https://api.telegram.org/bot908172635:|AA{letters(33)}|/getMe",
    "token in a URL": f"https://|{letters(32, HEX)}|@errors.shop.io/7",
    "signature in a URL": f"https://files.shop.io/a?se=2030&sig=|{letters(43)}|",
    "password in a command": f"mysql -p|{letters(20)}|",
    "password in a file": f"db:5432:shop:bot:|{letters(20)}|",
    "password hash": f"bot:|$apr1${letters(8)}${letters(22, seed=2)}|",
    "cookie": f"Cookie: sid=|{letters(32)}|",
    "private key": PEM.replace(PEM_LINES[9], f"|{PEM_LINES[9]}|"),
    "password in a URL": "postgres://shop:|tr0ub4dor|@db.internal/shop",
    "bearer token": f"Authorization: Bearer |{letters(40)}|",
    "assigned secret": f'export APP_SECRET_KEY="|{letters(32, HEX)}|"',
}


def generated_values(seed):
    """Of the kinds that services hand out."""
    yield letters(24, seed=seed)
    yield letters(32, HEX, seed)
    yield letters(20, string.ascii_uppercase + string.digits, seed)
    yield str(uuid.UUID(int=random.Random(seed).getrandbits(128)))


def lines(text):
    return [line.replace("⏎", "\n").replace("⇥", "\t") for line in text.strip().split("\n")]


# Here a password that a person chose counts too.
PASSWORD_FORMS = lines(r"""
SMTP_PASSWORD=VALUE
export PGPASSWORD='VALUE'; psql
PGPASSWORD=VALUE psql -h db
set ORACLE_PWD=VALUE
$env:ADMIN_PASS = "VALUE"
ldap_pass=VALUE
Mail_PassWord=VALUE
DB_PW=VALUE
WEBHOOK_SECRET=VALUE
DB_PASSWORD_PROD=VALUE # rotated in May
docker run -e "ROOT_PASSWORD=VALUE" mariadb
docker run -e ROOT_PASSWORD=VALUE mariadb
    - REDIS_PASS=VALUE
ENV ADMIN_PASSWORD VALUE
spring.datasource.password=VALUE
passwd = VALUE
  adminPassword: VALUE
  passphrase: 'VALUE' # for the backups
password: |⏎  VALUE⏎next: 1
- name: SMTP_PASSWORD⏎  value: VALUE
    12⇥- name: SMTP_PASSWORD⏎    13⇥  value: "VALUE"
     7→- name: SMTP_PASSWORD⏎     8→  value: VALUE
+  - name: SMTP_PASSWORD⏎+    value: VALUE
{"user":"app","pwd":"VALUE","port":1}
{⏎  "key": "dbPassword",⏎  "value": "VALUE"⏎}
ParameterKey=DBPassword,ParameterValue=VALUE
{\"password\":\"VALUE\"}
"content":"HOST=db\nDB_PASSWORD=VALUE\nPORT=1"
'password' => 'VALUE',
<password>VALUE</password>
<wsse:Password Type="text">VALUE</wsse:Password>
<password><![CDATA[VALUE]]></password>
<user name="tomcat" password="VALUE"/>
<property name="jdbc.password" value="VALUE"/>
<property name="connection.password">VALUE</property>
<key>Password</key>⏎<string>VALUE</string>
<name>ssl.keystore.password</name>⏎<value>VALUE</value>
define('DB_PASSWORD', 'VALUE');
source.setPassword("VALUE");
props.put("password", "VALUE");
connect(user="app", password="VALUE", port=5)
password: str = "VALUE"
const PASSWORD: &str = "VALUE";
var password string = "VALUE"
char password[] = "VALUE";
password := []byte("VALUE")
const pass = process.env.DB_PASS || 'VALUE';
os.environ.get("DB_PASSWORD", "VALUE")
echo ${DB_PASSWORD:-VALUE}
variable "db_password" {⏎  type    = string⏎  default = "VALUE"⏎}
requests.get(url, auth=("bot", "VALUE"))
req.SetBasicAuth("bot", "VALUE")
smtp.login("bot@shop.io", "VALUE")
new NetworkCredential("bot", "VALUE")
mongosh --password VALUE --quiet
tool -password VALUE
db_pwd=VALUE
pg_tool --db-pass=VALUE
keytool -list -storepass VALUE
openssl rsa -passin pass:VALUE -in a.pem
mysqldump -h db -u app -pVALUE shop
mysql -u app \⏎  -p'VALUE' shop
docker login -u bot -p VALUE registry.shop.io
az login --service-principal -u app -p VALUE
sshpass -p VALUE scp a b:
sqlcmd -S db -U sa -P VALUE
redis-cli -h cache -a VALUE ping
ldapsearch -D cn=admin -w VALUE
curl -s --user bot:VALUE https://shop.io
curl -u "bot@shop.io:VALUE" https://shop.io
htpasswd -bc .htpasswd bot VALUE
echo VALUE | docker login -u bot --password-stdin
echo "VALUE" | sudo -S ls
echo 'bot:VALUE' | chpasswd
ConvertTo-SecureString "VALUE" -AsPlainText
kubectl create secret generic db --from-literal=password=VALUE
["--password", "VALUE"]
redis://:VALUE@cache:6379/0
amqps://bot:VALUE@mq.shop.io
bot:VALUE@tcp(db:3306)/shop
sqlplus bot/VALUE@orcl
host=db user=bot password=VALUE dbname=shop
"Data Source=db;User ID=sa;Password=VALUE;Encrypt=true"
user=bot&password=VALUE&remember=1
ALTER ROLE bot WITH PASSWORD 'VALUE';
CREATE LOGIN bot WITH PASSWORD = N'VALUE';
alter user bot identified with caching_sha2_password by 'VALUE';
SET PASSWORD FOR 'bot'@'%' = 'VALUE';
db.shop.io:5432:shop:bot:VALUE
*:*:*:bot:VALUE
machine git.shop.io⏎  login bot⏎  password VALUE
requirepass VALUE
ACL SETUSER bot on >VALUE
bindpw VALUE
The credentials are bot / VALUE
gpg --passphrase VALUE
GPG_PASSPHRASE=VALUE
ssh-keygen -t ed25519 -N 'VALUE'
getConnection(url, "bot", "VALUE")
INSERT INTO users (id, name, password, role) values (1, 'bot', 'VALUE', 'admin');
{"value": "VALUE", "name": "SMTP_PASSWORD"}
- value: VALUE⏎  name: SMTP_PASSWORD
password: !!str VALUE
the password was reset to VALUE
psk="VALUE"
My password is VALUE.
The password for the staging database is `VALUE`, thanks
I changed the root password to VALUE yesterday
log in with user bot and password VALUE
**Password:** VALUE
**Password**: `VALUE`
| Password | VALUE |
Use VALUE as the password
user,password⏎bot,VALUE
| User | Password |⏎|---|---|⏎| bot | VALUE |
""")

KEY_FORMS = lines(
    r"""
MAPS_KEY=VALUE
SECRET_KEY_BASE=VALUE
BASIC_AUTH=VALUE
API_KEYS=VALUE
apikey: VALUE
encryptionKey: VALUE
"accessToken": "VALUE"
token_value   = "VALUE"
API_KEY: str = b"VALUE"
os.environ["API_KEY"] = "VALUE"
apiKey := `VALUE`
#define API_KEY "VALUE"
credentials: VALUE
https://shop.io/v1?key=VALUE&page=2
[the report](https://shop.io/r?access_token=VALUE)
https://s3.shop.io/a?X-Amz-Signature=VALUE&X-Amz-Date=1
https://oauth2:VALUE@git.shop.io/a.git
https://VALUE:x-oauth-basic@git.shop.io/a.git
AccountName=shop;AccountKey=VALUE;EndpointSuffix=core
Endpoint=sb://bus/;SharedAccessKeyName=root;SharedAccessKey=VALUE
X-Api-Key: VALUE
curl -H "X-Vault-Token: VALUE" https://shop.io
curl -H 'PRIVATE-TOKEN: VALUE' https://shop.io
Authorization: Basic VALUE
authorization: bearer VALUE
{"Authorization": "Bot VALUE"}
req.Header.Set("Authorization", "Bearer VALUE")
Cookie: theme=dark; sessionid=VALUE; lang=en
set-cookie: sid=VALUE; Path=/
curl -b "session=VALUE" https://shop.io
PHPSESSID=VALUE
deploy --api-key VALUE now
deploy --token VALUE now
aws configure set aws_secret_access_key VALUE
npm config set //registry.shop.io/:_authToken VALUE
aws ssm put-parameter --name /app/token --value VALUE
//registry.shop.io/:_authToken=VALUE
{"auths": {"registry.shop.io": {"auth": "VALUE"}}}
    client-key-data: VALUE
    oauth_token: VALUE
PrivateKey = VALUE
PresharedKey = VALUE
AUTH VALUE
AUTH default VALUE
GITHUB_PAT=VALUE
:rubygems_api_key: VALUE
AWS Secret Access Key [None]: VALUE
gh auth login --with-token <<< VALUE
<meta name="csrf-token" content="VALUE">
otpauth://totp/shop?secret=VALUE&issuer=shop
My API key is VALUE
Here's the token: VALUE
use the token VALUE for now
**API key:** VALUE
API_\x1b[01;31m\x1b[KKEY\x1b[m\x1b[K=VALUE
\x1b[1;34m"token"\x1b[0m: \x1b[0;32m"VALUE"\x1b[0m
API\_KEY=VALUE
""".replace(r"\x1b", "\x1b")
)

HARMLESS = lines(r"""
toolu_01Qx7eRBgZrHWbftgzM4tPKey: 3f9c2ab47d10e6b85c94
name: ApiKey type: tool_result content: 1→#!/usr/bin/env
POSTGRES_PASSWORD=postgres
API_KEY=your-api-key-goes-here-123
TOKEN=${GITHUB_TOKEN} PASSWORD=$DB_PASSWORD_2
DB_PASSWORD=$(cat /run/secrets/db)
DB_PASSWORD=<your password>
DB_PASSWORD=changeme
DB_PASSWORD=strong_password_here
settings(DB_PASSWORD=generated, DEBUG=True)
DB_PASSWORD=********
DB_PASSWORD=⏎DB_HOST=db1.internal
DB_PASSWORD_FILE=/run/secrets/db_password
PWD=/home/dev/shop OLDPWD=/tmp
password: ${{ secrets.DB_PASSWORD }}
password: "{{ vault_db_password }}"
PASSWORD=os.environ["DB_PASSWORD"]
args := []string{"-e", "DOOR_KEY_B64="+freshKeyB64}
url = "https://shop.io/?password=" + password + "&user=bot"
access_token = fetchAccessTokenV2(client)
SECRET_KEY = settings.DJANGO_SECRET_KEY
password = request.form["password"]
password: Optional[str] = None
password: string;
password: hashedPassword,
password = getpass.getpass("Password: ")
connect(password=password, user=user)
key: ed25519.PrivateKey
privateKey := x509KeyPair
token := tokens[i+1]
secret: Uint8Array
const derivedKey = hkdfSync('sha512', seed)
<a name="xsltAddKey" id="xsltAddKey"></a>
lint⇥pass⇥4m17s
EVP_PKEY *EVP_PKEY_dup(EVP_PKEY *pkey);
#define CKM_AES_KEY_WRAP 0x0300C0A4UL
key: mlkem.MLKEM768PrivateKey,
"arn:aws:secretsmanager:*:*:secret:shop-Xq7Zk2"
Password string `json:"password,omitempty"`
token = "my-token"
password: "test-password-123"
secret := "super-secret-value"
Authorization: Bearer access-token-1
"password": "Enter your password"
password: "must be 8 characters or more"
--password string   Password for the registry
The password is stored in the keychain, and the token is base64-encoded.
--- PASS: TestLogin_V2/with_2fa (0.00s)
max_tokens: 4096000 author: Xq7Zk2Lm9 keyboard=Xq7Zk2Lm9Wv4 bypass=Xq7Zk2Lm9Wv4
postgres://user:password@localhost redis://:${PASS}@host http://localhost:8080/@me
mkdir -p build2024 && docker run -p 8080:80 -u 1000:1000 shop
mysql -u root -p shop
TOKEN_PATTERN = "[A-Za-z0-9_-]{20,}"
"jsonwebtoken": "^9.0.2"
https://blog.dev/task-management-for-small-teams-in-2026-and-beyond
sk-learn-compatible-estimators-for-time-series-2024
Cookie: theme=dark; lang=en-GB
""")
