const SERBIAN_LATIN = 'dž lj nj a b v g d đ e ž z i j k l m n o p r s t ć u f h c č š'.split(' ');
const SERBIAN_CYRILLIC = Array.from('џљњабвгдђежзијклмнопрстћуфхцчш');
const SERBIAN_LETTER = new RegExp([...SERBIAN_LATIN, ...SERBIAN_CYRILLIC].join('|'), 'g');

/** Pairs of a Traditional character and its Simplified form: the common ones, not a complete conversion. */
const HAN_PAIRS = `颱台臺台風风結结構构國国學学會会時时個个來来為为們们說说這这對对發发髮发經经過过現现動动長长開开關关東东門门問问間间\
見见車车馬马鳥鸟魚鱼龍龙電电氣气雲云陽阳陰阴體体機机業业產产種种類类點点數数據据實实際际歷历曆历書书語语話话讀读寫写記记認认識识論论議议\
設设計计許许證证試试該该請请誰谁課课調调談谈講讲變变讓让譯译護护區区醫医藥药傳传統统價价優优億亿從从眾众兒儿黨党內内軍军農农準准則则創创\
劃划劇剧務务勞劳勢势華华協协單单衛卫歲岁縣县參参雙双號号員员團团園园圓圆圖图場场塊块聲声處处備备復复複复頭头獎奖婦妇孫孙寶宝將将專专導导\
層层島岛師师帶带幣币幾几廣广庫库應应張张強强當当錄录後后徑径態态總总愛爱戰战戲戏擊击擴扩術术舊旧條条極极標标樣样樹树橋桥權权樂乐歐欧殺杀\
漢汉沒没測测濟济溫温灣湾滅灭滿满災灾熱热無无燈灯爭争爾尔狀状獨独獲获貓猫獸兽環环畫画異异療疗盤盘監监確确礦矿離离稱称積积穩稳競竞筆笔節节\
範范簡简紀纪約约紅红級级紙纸細细終终組组給给絕绝維维網网線线編编練练續续織织羅罗義义習习聖圣聞闻聯联職职腦脑興兴舉举藝艺蘭兰蘇苏蟲虫裝装\
裡里裏里製制規规視视親亲觀观覺觉貝贝負负財财貨货責责貴贵買买費费貿贸資资質质賣卖賽赛軟软較较載载輕轻輪轮輸输轉转辦办連连進进運运達达遠远\
適适選选遺遗還还邊边鄉乡釋释針针銀银錢钱鋼钢鐵铁鎮镇陸陆隊队階阶險险隨随難难雜杂響响頁页項项順顺預预領领題题顏颜顯显飛飞飯饭館馆養养驗验\
麥麦黃黄齊齐齒齿齡龄萬万與与兩两亞亚壓压於于麼么嗎吗紹绍顆颗軌轨壽寿溝沟濕湿渦涡圍围牆墙漸渐減减況况並并僅仅雖虽須须韓韩倫伦盧卢納纳`;

const simplifiedForms = new Map<string, string>();
const traditionalForms = new Map<string, string>();
for (const [traditional = '', simplified = ''] of HAN_PAIRS.match(/../gu) ?? []) {
  simplifiedForms.set(traditional, simplified);
  if (!traditionalForms.has(simplified)) traditionalForms.set(simplified, traditional);
}

const convertHan = (text: string, forms: Map<string, string>): string =>
  text.replace(/[\u4e00-\u9fff]/g, (character) => forms.get(character) ?? character);

export function toSimplified(text: string): string {
  return convertHan(text, simplifiedForms);
}

function transliterateSerbian(word: string): string {
  return word
    .toLowerCase()
    .replace(
      SERBIAN_LETTER,
      (letter) =>
        SERBIAN_CYRILLIC[SERBIAN_LATIN.indexOf(letter)] ?? SERBIAN_LATIN[SERBIAN_CYRILLIC.indexOf(letter)] ?? letter,
    );
}

/** `word` in the other scripts that `language` is written in. */
export function getScriptVariants(word: string, language: string): string[] {
  if (language === 'sr') return [transliterateSerbian(word)];
  return language === 'zh'
    ? [toSimplified(word), convertHan(word, traditionalForms)].filter((form) => form !== word)
    : [];
}

/** The ISO 15924 script in which `text` is typed, or else that of the first of `locales` that is for `language`. */
export function detectScript(
  text: string,
  language: string,
  locales: readonly (string | undefined)[],
): string | undefined {
  if (language === 'sr') return /\p{sc=Cyrillic}/u.test(text) ? 'Cyrl' : 'Latn';
  if (language !== 'zh') return undefined;
  if (toSimplified(text) !== text) return 'Hant';
  // These Simplified forms are also Traditional characters.
  const unambiguous = text.replace(/[台后里云于制范准]/g, '');
  if (convertHan(unambiguous, traditionalForms) !== unambiguous) return 'Hans';
  const locale = locales.find((code) => /^zh[-_]/i.test(code ?? ''));
  return locale && (/tw|hk|mo|hant/i.test(locale) ? 'Hant' : 'Hans');
}
